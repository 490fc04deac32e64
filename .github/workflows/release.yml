name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "FairGUI ${GITHUB_REF_NAME#v}" = "$(python3 main.py --version)"
      - run: bash .ci/run
      - name: Keep the texts of Qt's licence, which only Linux has
        uses: actions/upload-artifact@v4
        with:
          name: licences
          path: /usr/share/common-licenses/*GPL-3

  build:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        # The Linux build runs on its own C library or a later one, so it uses the oldest runner.
        os: [ubuntu-22.04, windows-latest, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      FAIRGUI_GNU_LICENCES: licences
      SIGNS_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      SIGNS_MACOS: ${{ secrets.MACOS_CERTIFICATE != '' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: actions/download-artifact@v4
        with:
          name: licences
          path: licences

      - name: Install Linux's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y --no-install-recommends < packaging/debian-build.txt
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Install OpenMP, which XGBoost needs
        if: runner.os == 'macOS'
        run: brew install libomp

      - name: Prepare to sign for Windows
        if: runner.os == 'Windows' && env.SIGNS_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = "$env:RUNNER_TEMP\signing.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $secret = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $key = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $secret
          $tool = (Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe")[-1]
          $options = "/fd SHA256 /td SHA256 /tr http://timestamp.digicert.com"
          "FAIRGUI_SIGN='$tool' sign /sha1 $($key.Thumbprint) $options" >> $env:GITHUB_ENV
      - name: Prepare to sign for macOS
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" signing
          security set-keychain-settings signing
          security list-keychains -s signing
          security import "$RUNNER_TEMP/signing.p12" -k signing -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" signing
          echo "FAIRGUI_SIGN=Developer ID Application" >> "$GITHUB_ENV"

      - name: Build and self-test
        run: python run.py build

      - name: Notarise for macOS
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
        run: |
          xcrun notarytool submit dist/*.dmg --wait \
            --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM"
          xcrun stapler staple dist/*.dmg

      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ runner.os }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: installers-*
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME" --notes ""

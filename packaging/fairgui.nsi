; The Windows installer. It is for one user, so it needs no administrator.
; build.py defines VERSION, APP, ICON and OUT.
Unicode true
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\FairGUI"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\fairgui.exe"

Name "FairGUI"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
; There is no choice of folder, so the uninstaller can only ever remove FairGUI's own.
InstallDir "$LOCALAPPDATA\Programs\FairGUI"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro StopIfRunning
  ; Windows does not let a running program's file be deleted.
  ClearErrors
  Delete "$INSTDIR\fairgui-console.exe"
  Delete "$INSTDIR\fairgui.exe"
  IfErrors 0 +3
    MessageBox MB_OK|MB_ICONEXCLAMATION "Close FairGUI, and then try again." /SD IDOK
    Abort
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro StopIfRunning
  ; An earlier version's libraries must not mix with these.
  RMDir /r "$INSTDIR\_internal"
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\FairGUI.lnk" "$INSTDIR\fairgui.exe"

  WriteRegStr HKCU "Software\Classes\.fairgui" "" "FairGUI.Project"
  WriteRegStr HKCU "Software\Classes\FairGUI.Project" "" "FairGUI project"
  WriteRegStr HKCU "Software\Classes\FairGUI.Project\DefaultIcon" "" "$INSTDIR\fairgui.exe,0"
  WriteRegStr HKCU "Software\Classes\FairGUI.Project\shell\open\command" "" '"$INSTDIR\fairgui.exe" "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "FairGUI"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\fairgui.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro StopIfRunning
  ; Settings, and any file that the user saved here, stay.
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\FairGUI.lnk"
  DeleteRegKey HKCU "Software\Classes\.fairgui"
  DeleteRegKey HKCU "Software\Classes\FairGUI.Project"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro RefreshFileTypes
SectionEnd

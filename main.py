"""Starts FairGUI where its libraries are installed. To install them too, use run.py."""

import sys

from fairgui.launch import main

if __name__ == "__main__":
    sys.exit(main())

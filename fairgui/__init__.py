"""FairGUI: find out whether decisions about people treat groups differently."""

__version__ = "0.1.0"

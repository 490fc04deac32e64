"""`fairgui audit`: the same engine as the window, with no display."""

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fairgui">
    <comment>FairGUI project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="fairgui"/>
    <glob pattern="*.fairgui"/>
  </mime-type>
</mime-info>

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-inference-workbench">
    <comment>Inference Workbench project</comment>
    <icon name="inference-workbench"/>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.wbench"/>
  </mime-type>
</mime-info>

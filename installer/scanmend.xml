<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-scanmend-project">
    <comment>Scanmend project</comment>
    <icon name="scanmend"/>
    <glob pattern="*.scanmend"/>
  </mime-type>
  <mime-type type="application/vnd.las">
    <comment>LAS point cloud</comment>
    <glob pattern="*.las"/>
  </mime-type>
  <mime-type type="application/vnd.laszip">
    <comment>LAZ point cloud</comment>
    <glob pattern="*.laz"/>
  </mime-type>
  <mime-type type="model/e57">
    <comment>E57 point cloud</comment>
    <glob pattern="*.e57"/>
  </mime-type>
  <mime-type type="model/x-ply">
    <comment>PLY point cloud</comment>
    <glob pattern="*.ply"/>
  </mime-type>
</mime-info>

<?xml version="1.0" encoding="utf-8"?>
<iso_project>
  <track type="data">
    <identifiers system="PLAYSTATION" application="PLAYSTATION" volume="GAME"/>
    <license file="${PROJECT_BINARY_DIR}/blank_licence.dat"/>
    <directory_tree>
      <file name="SYSTEM.CNF" type="data" source="${PROJECT_SOURCE_DIR}/system.cnf"/>
      <file name="GAME.EXE" type="data" source="game.exe"/>
      ${sounds_XML_DIR}
      <dummy sectors="1024"/>
    </directory_tree>
  </track>
  ${sounds_XML_TRACKS}
</iso_project>

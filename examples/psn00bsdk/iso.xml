<?xml version="1.0" encoding="utf-8"?>
<iso_project>
  <track type="data">
    <identifiers system="PLAYSTATION" application="PLAYSTATION" volume="GAME"/>
    <license file="${PROJECT_BINARY_DIR}/blank_licence.dat"/>
    <directory_tree>
      <file name="SYSTEM.CNF" type="data" source="${PROJECT_SOURCE_DIR}/system.cnf"/>
      <file name="GAME.EXE" type="data" source="game.exe"/>
      <!-- These lines, and any audio tracks, are in the sounds.xml that keyon build writes. -->
      <dir name="SOUND">
        <file name="SOUNDS.KYB" type="data" source="${sounds_DIRECTORY}/SOUNDS.KYB"/>
        <file name="THEME.KST" type="data" source="${sounds_DIRECTORY}/THEME.KST"/>
        <file name="SOUNDS.XA" type="xa" source="${sounds_DIRECTORY}/SOUNDS.XA"/>
      </dir>
      <dummy sectors="1024"/>
    </directory_tree>
  </track>
</iso_project>

# The BBC Micro's sources are assembled by the tool itself, for each project.
foreach(name channels chip control driver frames hook machine notes osword play processor
             variables vgm)
  keyon_embed(bbc_${name} runtime/bbc/${name}.s)
endforeach()
foreach(name menu scene)
  keyon_embed(bbc_${name} soundtest/bbc/${name}.s)
endforeach()

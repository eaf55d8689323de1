# The 2600's sources are assembled by the tool itself, for each project.
foreach(name driver play random messages)
  keyon_embed(vcs_${name} runtime/vcs/${name}.s)
endforeach()
keyon_embed(vcs_dasm_messages runtime/vcs/messages.asm)
foreach(name cartridge font perform)
  keyon_embed(vcs_${name} soundtest/vcs/${name}.s)
endforeach()

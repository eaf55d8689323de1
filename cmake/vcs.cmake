# The 2600's sources are assembled by the tool itself, for each project.
file(GLOB vcs_sources CONFIGURE_DEPENDS runtime/vcs/*.s soundtest/vcs/*.s soundtest/check/vcs/*.s)
keyon_embed_named(vcs_sources ${vcs_sources})
keyon_embed(vcs_messages runtime/vcs/messages.s)
keyon_embed(vcs_dasm_messages runtime/vcs/messages.asm)
keyon_embed(vcs_check_project soundtest/check/vcs/keyon.yaml)

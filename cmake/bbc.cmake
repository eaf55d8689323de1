# The BBC Micro's sources are assembled by the tool itself, for each project.
file(GLOB bbc_sources CONFIGURE_DEPENDS runtime/bbc/*.s soundtest/bbc/*.s soundtest/check/bbc/*.s)
keyon_embed_named(bbc_sources ${bbc_sources})
keyon_embed(bbc_check_project soundtest/check/bbc/keyon.yaml)

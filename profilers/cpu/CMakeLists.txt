whyslow_library(cpu whyslow_recording ${PFM_LIBRARY})
set_source_files_properties(pfm_encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

whyslow_library(stats whyslow_run_folder Boost::headers)

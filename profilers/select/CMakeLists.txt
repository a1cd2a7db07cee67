whyslow_library(select whyslow_cpu whyslow_wall whyslow_lock whyslow_alloc whyslow_gperftools
                whyslow_runtimes)

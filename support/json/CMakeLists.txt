whyslow_library(json nlohmann_json::nlohmann_json)

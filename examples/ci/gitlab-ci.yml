# Compares each merge request with its target, using the build and the benchmarks of whyslow.toml.
# Add it to .gitlab-ci.yml, and set WHYSLOW_IMAGE to an image with whyslow and your own build tools.
whyslow:
  image: $WHYSLOW_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    # The first is set where the head is a merge with the target: in merged results pipelines and merge trains.
    - whyslow diagnose --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
  artifacts:
    when: always
    expose_as: whyslow report
    paths:
      - whyslow-out/
    exclude:
      - whyslow-out/logs/**/*
      - whyslow-out/unfinished-run/logs/**/*

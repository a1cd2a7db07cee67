#pragma once

#include <string>

// Shell lines that make Gradle or sbt gather JMH's jars in one folder, and the command that runs those.
namespace whyslow::jvm {

inline constexpr const char* kRunGatheredJmh = "java -cp 'jmh-jars/*' org.openjdk.jmh.Main";

// `gradle` runs the task jmhJar. The jar's name holds the version, and its folder is that of whichever project has it.
inline std::string gather_jmh_from_gradle(const std::string& gradle) {
  return gradle +
         R"( && rm -rf jmh-jars && mkdir jmh-jars && find . -path "*/libs/*-jmh.jar" -exec cp -t jmh-jars {} +)";
}

// `sbt` exports Jmh/fullClasspathAsJars. Even in batch mode it may print control sequences around that line.
inline std::string gather_jmh_from_sbt(const std::string& sbt) {
  return sbt + R"( > sbt.log && rm -rf jmh-jars && mkdir jmh-jars && tr : "\n" < sbt.log | grep -o "/.*\.jar")"
               R"( | xargs -d "\n" cp -t jmh-jars)";
}

}  // namespace whyslow::jvm

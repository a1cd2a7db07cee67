#include "profilers/jvm/archive.h"

#include "tests/support/testing.h"
#include "workflows/measure/harness/java.h"

namespace whyslow::testing {
namespace {

class Archive : public FolderTest {
 protected:
  void SetUp() override {
    if (std::string_view(WHYSLOW_JAVA).empty()) GTEST_SKIP() << "needs the JDK's jar tool";
  }
  void pack(const std::string& arguments) {
    sh(fs::path(WHYSLOW_JAVA).replace_filename("jar").string() + " -J-XX:TieredStopAtLevel=1 " + arguments);
  }
};

TEST_F(Archive, TwoBuildsOfTheSameClassesHoldTheSameBytecode) {
  sh("mkdir -p META-INF/maven && echo a > A.class && echo b > B.class && echo monday > META-INF/maven/pom.properties");
  pack("cf first.jar A.class B.class META-INF");
  sh("touch -d 2001-01-01 A.class && echo friday > META-INF/maven/pom.properties && echo 'Built-By: ci' > manifest");
  pack("cfm again.jar manifest META-INF B.class A.class");
  sh("echo c > B.class && head -c 200 first.jar > cut.jar");
  pack("cf edited.jar A.class B.class META-INF");
  EXPECT_EQ(jvm::bytecode_in(folder / "first.jar").value(), jvm::bytecode_in(folder / "again.jar"));
  EXPECT_NE(jvm::bytecode_in(folder / "first.jar"), jvm::bytecode_in(folder / "edited.jar").value());
  EXPECT_EQ(jvm::bytecode_in(folder / "B.class"), "c\n");
  EXPECT_EQ(jvm::bytecode_in(folder / "cut.jar"), std::nullopt);
}

TEST_F(Archive, AJarThatStartsWithALaunchScriptIsReadLikeAnother) {
  const std::string text(100'000, 'a');
  write_file(folder / "A.class", text);
  pack("cfe plain.jar A A.class");
  const std::string jar = read_file(folder / "plain.jar");
  write_file(folder / "run.jar", "#!/bin/sh\nexec java -jar \"$0\"\n" + jar);
  EXPECT_EQ(jvm::manifest_attribute(folder / "run.jar", "Main-Class"), "A");
  EXPECT_EQ(jvm::read_resource(folder / "run.jar", "A.class"), text);
  EXPECT_EQ(jvm::read_resource(folder / "run.jar", "a.class"), std::nullopt);
  EXPECT_EQ(jvm::bytecode_in(folder / "run.jar"), jvm::bytecode_in(folder / "plain.jar").value());
  for (size_t at = 0; at < jar.size(); ++at) {
    std::string damaged = jar;
    damaged[at] ^= 0x11;
    write_file(folder / "damaged.jar", damaged);
    EXPECT_TRUE(jvm::read_resource(folder / "damaged.jar", "A.class").value_or(text) == text) << at;
  }
}

TEST_F(Archive, TheCodeOfAThinJarIncludesTheJarsThatItsManifestNames) {
  const std::string core = "lib/" + std::string(80, 'x') + " core.jar";  // The manifest's line has to be continued.
  write_file(folder / core, "");
  write_file(folder / "manifest", "Class-Path: lib/" + std::string(80, 'x') + "%20core.jar thin.jar absent.jar\n");
  pack("cfm thin.jar manifest");
  EXPECT_THAT(harness::java_code_files(command_in_folder({"java", "-jar", "thin.jar", "-p", "size=1"})),
              ::testing::ElementsAre(folder / core, folder / "thin.jar"));
  for (const char* elsewhere : {"-Djava.library.path=native", "--module-path=modules", "@options"}) {
    EXPECT_THAT(harness::java_code_files(command_in_folder({"java", elsewhere, "-jar", "thin.jar"})),
                ::testing::IsEmpty());
  }
}

}  // namespace
}  // namespace whyslow::testing

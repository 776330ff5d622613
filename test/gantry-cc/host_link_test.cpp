#include "compiler/driver/link/host_link.h"

#include <elf.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace gantry::cc {
namespace {

using testing::ElementsAre;

class SharedLibrariesTest : public testing::Test {
 protected:
  SharedLibrariesTest() { std::filesystem::create_directory(folder_); }
  ~SharedLibrariesTest() override { std::filesystem::remove_all(folder_); }

  std::string make(const char* name, uint16_t type) {
    const Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3}, .e_type = type};
    std::ofstream(folder_ + name).write(reinterpret_cast<const char*>(&header), sizeof header);
    return folder_ + name;
  }

  const std::string folder_ = testing::TempDir() + "libraries-" + std::to_string(getpid()) + "/";
};

TEST_F(SharedLibrariesTest, AreFoundByPathAndByName) {
  const Arguments files = {make("a", ET_DYN), make("libb.so", ET_DYN), make("c.so.1", ET_DYN)};
  EXPECT_EQ(shared_libraries({files[0], make("a.o", ET_REL), "-lb", "-l", ":c.so.1", "-labsent",
                              "-lb", "-L", folder_}),
            files);
}

TEST_F(SharedLibrariesTest, LeaveOutWhatAnEarlierBuildWrote) {
  const std::string output = make("libown.so", ET_DYN);
  EXPECT_THAT(shared_libraries({"-o", output, "-soname", output}), ElementsAre());
}

}  // namespace
}  // namespace gantry::cc

#include "support/system/disk_cache.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <thread>

namespace {
// What is left of the disk, as the code under test sees it.
thread_local size_t disk_space = SIZE_MAX;
}  // namespace

// The test is linked with --wrap=write.
extern "C" ssize_t __real_write(int file, const void* data, size_t bytes);
extern "C" ssize_t __wrap_write(int file, const void* data, size_t bytes) {
  if (disk_space == 0) {
    errno = ENOSPC;
    return -1;
  }
  bytes = std::min(bytes, disk_space);
  disk_space -= bytes;
  return __real_write(file, data, bytes);
}

namespace gantry {
namespace {

namespace fs = std::filesystem;
using Binary = std::vector<std::byte>;
using testing::HasSubstr;

constexpr size_t kHeaderBytes = 48;
constexpr uid_t kNobody = 65534;

Binary binary(size_t bytes, int value) {
  return {bytes, static_cast<std::byte>(value)};
}

DiskCache::Digest key(int number) {
  return DiskCache::key_for("key", binary(8, number));
}

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class ModuleCaches : public testing::Test {
 protected:
  static fs::path make_root() {
    std::string name = testing::TempDir() + "module-cache-XXXXXX";
    return mkdtemp(name.data());
  }
  ~ModuleCaches() override { fs::remove_all(root); }

  // Empty if there is none.
  Binary found(int number) const {
    Result<Binary> entry = cache.find(key(number));
    return entry.ok() ? *entry : Binary();
  }
  std::set<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }
  static void age(const fs::path& path, int minutes) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::minutes(minutes));
  }

  const fs::path root = make_root();
  const fs::path folder = root / "made" / "on demand";
  const DiskCache cache{folder, 3 * (kHeaderBytes + 1000), "GANTRY_MODULE_CACHE_LIMIT"};
};

TEST_F(ModuleCaches, GiveBackWhatWasStoredLast) {
  EXPECT_TRUE(cache.find(key(1)).status().is(GANTRY_ERROR_NOT_FOUND));
  ASSERT_TRUE(cache.store(key(1), binary(100, 1)).ok());
  ASSERT_TRUE(cache.store(key(2), binary(200, 2)).ok());
  ASSERT_TRUE(cache.store(key(1), binary(50, 3)).ok());
  EXPECT_EQ(found(1), binary(50, 3));
  EXPECT_EQ(found(2), binary(200, 2));
  EXPECT_EQ(files().size(), 2);
}

TEST_F(ModuleCaches, KeysDependOnTheImageAndTheBuildKey) {
  const std::set keys = {
      DiskCache::key_for("a", binary(9, 0)), DiskCache::key_for("b", binary(9, 0)),
      DiskCache::key_for("a", binary(9, 1)), DiskCache::key_for("a", binary(10, 0))};
  EXPECT_EQ(keys.size(), 4);
  EXPECT_TRUE(keys.contains(DiskCache::key_for("a", binary(9, 0))));
}

TEST_F(ModuleCaches, TheFormatStartsWithItsVersion) {
  ASSERT_TRUE(cache.store(key(1), binary(3, 'x')).ok());
  const std::string entry = contents_of(cache.path_of(key(1)));
  EXPECT_EQ(entry.substr(0, 16), std::string("GANTRYMC\1\0\0\0\0\0\0\0", 16));
  EXPECT_EQ(entry.substr(kHeaderBytes), "xxx");
}

TEST_F(ModuleCaches, NoDamageGoesUnnoticed) {
  ASSERT_TRUE(cache.store(key(1), binary(40, 1)).ok());
  const fs::path path = cache.path_of(key(1));
  const std::string whole = contents_of(path);
  std::vector<std::string> damaged = {whole + '\0', std::string(whole.size(), '\0')};
  for (size_t at = 0; at < whole.size(); ++at) {
    damaged.push_back(whole.substr(0, at));
    damaged.emplace_back(whole)[at] ^= 2;
  }
  for (const std::string& contents : damaged) {
    std::ofstream(path, std::ios::binary) << contents;
    EXPECT_THAT(std::string(cache.find(key(1)).status().message()), HasSubstr("is damaged"));
  }
  ASSERT_TRUE(cache.store(key(1), binary(40, 1)).ok());
  EXPECT_EQ(found(1), binary(40, 1));
}

TEST_F(ModuleCaches, OnlyARegularFileWithItsOwnKeyIsAnEntry) {
  ASSERT_TRUE(cache.store(key(1), binary(40, 1)).ok());
  fs::copy_file(cache.path_of(key(1)), cache.path_of(key(2)));
  fs::rename(cache.path_of(key(1)), root / "elsewhere");
  fs::create_symlink(root / "elsewhere", cache.path_of(key(1)));
  fs::create_directory(cache.path_of(key(3)));
  ASSERT_EQ(mkfifo(cache.path_of(key(4)).c_str(), S_IRWXU), 0);
  for (int number = 1; number <= 4; ++number) {
    EXPECT_FALSE(cache.find(key(number)).ok()) << number;
  }
  EXPECT_FALSE(cache.store(key(3), binary(40, 3)).ok());
  EXPECT_EQ(files().size(), 4);
}

TEST_F(ModuleCaches, ArePrivateWhateverTheUmask) {
  const mode_t usual = umask(0);
  const Status stored = cache.store(key(1), binary(40, 1));
  umask(usual);
  ASSERT_TRUE(stored.ok());
  const fs::path path = cache.path_of(key(1));
  EXPECT_EQ(fs::status(folder.parent_path()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(found(1), Binary());
}

TEST_F(ModuleCaches, NeitherBelieveNorRemoveAnotherUsersFile) {
  ASSERT_TRUE(cache.store(key(1), binary(1000, 1)).ok());
  if (chown(cache.path_of(key(1)).c_str(), kNobody, kNobody) != 0) {
    GTEST_SKIP() << "only root can give a file away";
  }
  EXPECT_EQ(found(1), Binary());
  ASSERT_TRUE(cache.store(key(2), binary(3000, 2)).ok());
  EXPECT_TRUE(fs::exists(cache.path_of(key(1))));
}

TEST_F(ModuleCaches, TheLongestUnusedMakesRoom) {
  for (int number = 1; number <= 3; ++number) {
    ASSERT_TRUE(cache.store(key(number), binary(1000, number)).ok());
    age(cache.path_of(key(number)), 10 - number);
  }
  EXPECT_EQ(found(1), binary(1000, 1));
  ASSERT_TRUE(cache.store(key(4), binary(1000, 4)).ok());
  EXPECT_EQ(files(), (std::set<fs::path>{cache.path_of(key(1)), cache.path_of(key(3)),
                                         cache.path_of(key(4))}));
}

TEST_F(ModuleCaches, NeverExceedTheirLimit) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  ASSERT_TRUE(cache.store(key(0), binary(1, 0)).ok());
  for (int round = 0; round < 200; ++round) {
    const size_t bytes = random() % 4000;
    const bool fits = kHeaderBytes + bytes <= 3 * (kHeaderBytes + 1000);
    EXPECT_EQ(cache.store(key(random() % 20), binary(bytes, 0)).ok(), fits);
    size_t total = 0;
    for (const fs::path& path : files()) {
      total += fs::file_size(path);
    }
    ASSERT_LE(total, 3 * (kHeaderBytes + 1000));
  }
}

TEST_F(ModuleCaches, RemoveWhatAKilledWriterLeftAndNothingElse) {
  fs::create_directories(folder);
  const fs::path abandoned = cache.path_of(key(1)) + ".abcdef";
  const fs::path being_written = cache.path_of(key(2)) + ".abcdef";
  const fs::path foreign = folder / "thesis.module";
  for (const fs::path& path : {abandoned, being_written, foreign}) {
    std::ofstream(path) << std::string(5000, 'x');
    age(path, path == being_written ? 1 : 100);
  }
  ASSERT_TRUE(cache.store(key(3), binary(1000, 3)).ok());
  EXPECT_EQ(files(), (std::set<fs::path>{being_written, foreign, cache.path_of(key(3))}));
}

TEST_F(ModuleCaches, ReadersSeeOnlyWholeEntriesAmongWriters) {
  const DiskCache roomy(folder, kGiB, "the limit");
  auto work = [&](int number) {
    for (int round = 0; round < 50; ++round) {
      EXPECT_TRUE(roomy.store(key(1), binary(number * 50'000, number)).ok());
      Result<Binary> entry = roomy.find(key(1));
      ASSERT_TRUE(entry.ok()) << entry.status().message();
      const int writer = static_cast<int>(entry->front());
      EXPECT_TRUE(*entry == binary(writer * 50'000, writer));
    }
  };
  {
    const std::jthread workers[] = {std::jthread(work, 1), std::jthread(work, 2),
                                    std::jthread(work, 3), std::jthread(work, 4)};
  }
  EXPECT_EQ(files().size(), 1);
}

TEST_F(ModuleCaches, AFullDiskLeavesTheOldEntryAndNoOtherFile) {
  ASSERT_TRUE(cache.store(key(1), binary(100, 1)).ok());
  for (size_t space : {0, 10, 100}) {
    disk_space = space;
    const Status stored = cache.store(key(1), binary(100, 2));
    disk_space = SIZE_MAX;
    EXPECT_THAT(std::string(stored.message()), HasSubstr("No space left"));
    EXPECT_EQ(found(1), binary(100, 1));
    EXPECT_EQ(files().size(), 1);
  }
}

TEST_F(ModuleCaches, ALimitOnFileSizeRaisesNoSignal) {
  auto store_under_limit = [&] {
    const rlimit limit = {500, 500};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(cache.store(key(1), binary(1000, 1)).ok() ? 1 : 0);
  };
  EXPECT_EXIT(store_under_limit(), testing::ExitedWithCode(0), "");
}

TEST_F(ModuleCaches, AReadOnlyFolderIsStillRead) {
  auto use = [&] {
    // Permissions do not bind root.
    fs::permissions(root, fs::perms::all);
    if (geteuid() == 0 && seteuid(kNobody) != 0) {
      _exit(2);
    }
    bool right = cache.store(key(1), binary(100, 1)).ok();
    fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
    right &= cache.store(key(2), binary(100, 2)).message().ends_with("Permission denied");
    right &= found(1) == binary(100, 1);
    fs::permissions(folder, fs::perms::owner_all);
    _exit(right ? 0 : 1);
  };
  EXPECT_EXIT(use(), testing::ExitedWithCode(0), "");
}

TEST(ModuleCacheSettings, MoveItOrTurnItOff) {
  auto folder_with = [](const char* setting) {
    const char* environment[] = {setting, nullptr};
    const std::optional<DiskCache> cache = DiskCache::for_modules(Settings(environment));
    return cache ? cache->folder() : "none";
  };
  auto with_variables = [&] {
    setenv("HOME", "/home/user", 1);
    setenv("XDG_CACHE_HOME", "/cache", 1);
    std::string seen = folder_with(nullptr);
    setenv("XDG_CACHE_HOME", "relative", 1);
    seen += " " + folder_with("GANTRY_MODULE_CACHE=on");
    unsetenv("HOME");
    fmt::print(stderr, "{} {}", seen, folder_with(nullptr));
    _exit(0);
  };
  EXPECT_EXIT(with_variables(), testing::ExitedWithCode(0),
              "/cache/gantry/modules /home/user/.cache/gantry/modules none");
  EXPECT_EQ(folder_with("GANTRY_MODULE_CACHE=/Some/Where"), "/Some/Where");
  EXPECT_EQ(folder_with("GANTRY_MODULE_CACHE=OFF"), "none");
  EXPECT_EQ(folder_with("GANTRY_MODULE_CACHE=0"), "none");
  EXPECT_EQ(folder_with("GANTRY_MODULE_CACHE_LIMIT=0"), "none");
}

}  // namespace
}  // namespace gantry

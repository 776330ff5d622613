#include "plugins-nextgen/common/output/text_backlog.h"

#include "support/bytes.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

constexpr size_t kChunkBytes = 64 * kKiB;

}  // namespace

void TextBacklog::add(std::FILE* stream, std::string_view text) {
  if (chunks_.empty() || chunks_.back().stream != stream ||
      chunks_.back().text.size() >= kChunkBytes) {
    try_write();
    chunks_.push_back({stream});
  }
  chunks_.back().text += text;
}

bool TextBacklog::try_write() {
  for (; !chunks_.empty(); chunks_.pop_front()) {
    const auto& [stream, text] = chunks_.front();
    // A child would inherit the text in the stream's buffer, and write it again.
    const ForkDelay while_buffered;
    if (ftrylockfile(stream) != 0) {
      return false;
    }
    ++writing;
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
    funlockfile(stream);
    --writing;
  }
  return true;
}

}  // namespace gantry

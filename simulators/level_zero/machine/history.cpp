#include "simulators/level_zero/machine/history.h"

#include "simulators/level_zero/rules.h"

namespace gantry::sim::ze {
namespace {

// Whether a command that knows this much may touch all that `earlier` touched.
bool is_settled(const Submission& earlier, const Knowledge& knowledge) {
  return (earlier.footprint.writes.empty() ? knowledge.finished : knowledge.visible_to_devices)
      .covers(earlier.position);
}

bool is_hidden_from_host(const Submission& submission, const Knowledge& knowledge) {
  return submission.footprint.written_for_host &&
         !knowledge.visible_to_host.covers(submission.position);
}

}  // namespace

void mark_seen(Submission& submission) {
  submission.is_seen = true;
  for (const std::shared_ptr<Object>& object : std::exchange(submission.used, {})) {
    --object->users;
  }
}

bool uses_signal(const Submission& submission, const Signal& signal) {
  return std::ranges::count(submission.used, &signal, &std::shared_ptr<Object>::get) != 0;
}

void History::check_pair(const Submission& earlier, const Submission& later) const {
  const Footprint& first = earlier.footprint;
  const Footprint& second = later.footprint;
  std::optional<uint64_t> passed_on = first.writes.first_shared(second.reads);
  std::optional<uint64_t> conflict = passed_on;
  if (!conflict) {
    conflict = first.writes.first_shared(second.writes);
  }
  if (!conflict) {
    conflict = first.reads.first_shared(second.writes);
  }
  // Kernels that share an atomic may have ordered themselves.
  if (!conflict || first.synchronised.first_shared(second.synchronised)) {
    return;
  }
  if (!later.knowledge.finished.covers(earlier.position)) {
    broken(kMissingOrder, "nothing orders {} and {}, which both touch {}", earlier.command->name,
           later.command->name, space_.describe(*conflict));
  } else if (passed_on && earlier.stream != later.stream &&
             !later.knowledge.visible_to_devices.covers(earlier.position)) {
    broken(kSignalScope, "{} reads what {} wrote from another list, at {}", later.command->name,
           earlier.command->name, space_.describe(*passed_on));
  }
}

size_t History::chain_for(const Submission& submission) {
  auto chain = std::ranges::find_if(chains_, [&](const Chain& each) {
    return !each.entries.empty() && each.entries.back().submission->stream == submission.stream &&
           submission.knowledge.finished.covers(each.entries.back().submission->position);
  });
  if (chain == chains_.end()) {
    chain = std::ranges::find_if(chains_, [](const Chain& each) { return each.entries.empty(); });
  }
  if (chain == chains_.end()) {
    chain = chains_.emplace(chain);
  }
  return chain - chains_.begin();
}

void History::record(const std::shared_ptr<Submission>& submission) {
  const Knowledge& knowledge = submission->knowledge;
  for (const Chain& chain : chains_) {
    for (auto entry = chain.entries.rbegin(); entry != chain.entries.rend(); ++entry) {
      const Submission& earlier = *entry->submission;
      const Frontier& safe =
          earlier.stream == submission->stream ? knowledge.finished : knowledge.visible_to_devices;
      if (safe.covers(earlier.position)) {
        break;
      }
      check_pair(earlier, *submission);
    }
  }
  submission->position = {chain_for(*submission), ++finished_};
  submission->knowledge.finished.add(submission->position);
  chains_[submission->position.chain].entries.push_back({submission});
}

void History::tell_host(const Knowledge& knowledge, uint64_t submitted, uint64_t oldest) {
  host_.add(knowledge);
  for (Chain& chain : chains_) {
    std::deque<Entry>& entries = chain.entries;
    while (chain.seen < entries.size() &&
           host_.finished.covers(entries[chain.seen].submission->position)) {
      mark_seen(*entries[chain.seen++].submission);
    }
    while (chain.settled < chain.seen && is_settled(*entries[chain.settled].submission, host_) &&
           !is_hidden_from_host(*entries[chain.settled].submission, host_)) {
      entries[chain.settled++].needed_until = submitted;
    }
    while (!entries.empty() && entries.front().needed_until < oldest) {
      entries.pop_front();
      --chain.seen;
      --chain.settled;
    }
  }
}

void History::forget(const Device& lost) {
  for (Chain& chain : chains_) {
    if (!chain.entries.empty() && lost.contains(*chain.entries.front().submission->device)) {
      for (Entry& entry : chain.entries) {
        mark_seen(*entry.submission);
      }
      chain = {};
    }
  }
}

const Submission* History::find_hidden_from_host(const Knowledge& knowledge) const {
  for (const Chain& chain : chains_) {
    for (size_t index = chain.settled; index < chain.entries.size(); ++index) {
      const Submission& submission = *chain.entries[index].submission;
      if (knowledge.finished.covers(submission.position) &&
          is_hidden_from_host(submission, host_)) {
        return &submission;
      }
    }
  }
  return nullptr;
}

const Submission* History::find_unordered_user(const Signal& signal,
                                               const Knowledge& knowledge) const {
  for (const Chain& chain : chains_) {
    for (size_t index = chain.seen; index < chain.entries.size(); ++index) {
      const Submission& submission = *chain.entries[index].submission;
      if (!knowledge.finished.covers(submission.position) && uses_signal(submission, signal)) {
        return &submission;
      }
    }
  }
  return nullptr;
}

}  // namespace gantry::sim::ze

// The finished commands that something could still race with, and what the host knows of them.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "simulators/level_zero/machine/command.h"

namespace gantry::sim::ze {

class History {
 public:
  explicit History(const AddressSpace& space) : space_(space) {}

  // Checks a command that has just finished against the others, and gives it its position.
  void record(const std::shared_ptr<Submission>& submission);

  const Knowledge& host() const { return host_; }
  // `submitted` is the number of the latest submission, and `oldest` that of the oldest unfinished.
  void tell_host(const Knowledge& knowledge, uint64_t submitted, uint64_t oldest);
  // Nothing on a lost device is in use any more.
  void forget(const Device& lost);

  // One that the host knows to have written to its memory, but whose writes it cannot see.
  const Submission* find_hidden_from_host(const Knowledge& knowledge) const;
  // One that waited for `signal` or signalled it, and that `knowledge` does not cover.
  const Submission* find_unordered_user(const Signal& signal, const Knowledge& knowledge) const;

 private:
  struct Entry {
    std::shared_ptr<Submission> submission;
    uint64_t needed_until = UINT64_MAX;  // later submissions know all about it
  };
  struct Chain {
    std::deque<Entry> entries;
    size_t seen = 0;
    size_t settled = 0;  // how many have a `needed_until`
  };

  void check_pair(const Submission& earlier, const Submission& later) const;
  size_t chain_for(const Submission& submission);

  const AddressSpace& space_;
  std::vector<Chain> chains_;
  uint64_t finished_ = 0;
  Knowledge host_;
};

// Lets go of all that a submission used.
void mark_seen(Submission& submission);
bool uses_signal(const Submission& submission, const Signal& signal);

}  // namespace gantry::sim::ze

// What it would take to run a kernel for real: how far it reaches into each buffer, and what it makes of their
// contents.
#pragma once

#include "checks/measure/Spans.h"
#include "checks/warp/run/Run.h"

#include <functional>
#include <map>
#include <set>

namespace warplint {

/// A scalar at one offset in every element of a buffer.
struct SurveyedField {
  RegionId region;
  int64_t offset;
  ScalarType type;
  bool isPointer;

  bool isAddress = false, isCount = false, startsRange = false, endsRange = false;
  /// It leads to the element that is read next.
  bool isLink = false;
  /// The value that ends a chain; or the chain ends at an element that leads to itself.
  std::optional<int64_t> sentinel;
  bool endsAtItself = false;
  /// Values below this take every arm of the branches that test it against constants; 0 if there are none.
  int64_t choices = 0;
  /// The size of the smallest array that it indexes.
  int64_t limit = INT64_MAX;
  /// Fields that are read into the same variable, as a tree's left and right are.
  std::set<const SurveyedField *> peers;
};

class Survey {
public:
  /// The most trips that generated data gives a loop.
  static constexpr int64_t kLongestRow = 128;

  /// In bytes from the region's start.
  struct Reach {
    int64_t lowest = 0, highest = 0;
    bool isWritten = false;
    /// Some address in it was not understood.
    bool isOpen = false;
  };

  explicit Survey(const Sites &sites) : sites(sites) {}

  /// For runs on what `contents` puts in memory.
  RunOptions options();
  /// Takes a trace of such a run.
  void note(const Trace &trace);

  /// What an element holds; for a pointer, how far into the memory that all loaded pointers share. Unset: zeros.
  std::function<int64_t(const SurveyedField &, int64_t element)> contents;

  std::map<std::pair<RegionId, int64_t>, SurveyedField> fields;
  std::map<RegionId, Reach> reaches;
  /// For each access, the fields that it reads and the one that its address comes from.
  std::map<SiteId, std::set<const SurveyedField *>> fieldsRead;
  std::map<SiteId, const SurveyedField *> feeders;

private:
  /// The field at `address`, and the index of its element.
  std::pair<SurveyedField *, int64_t> fieldAt(RegionId region, int64_t address, ScalarType type, bool isPointer);
  /// Null for no event.
  SurveyedField *fieldOf(const Trace &trace, EventId load, std::optional<unsigned> lane = std::nullopt);
  void noteTest(const Trace &trace, const Test &test);
  void noteAccess(const Trace &trace, const Event &event, Span span);

  const Sites &sites;
};

} // namespace warplint

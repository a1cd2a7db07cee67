#pragma once

#include <cstdint>

// Input past one of these is refused. docs/formats.md lists them.
namespace whyslow::formats::limit {

inline constexpr std::uint64_t kFileBytes = 256ULL << 30;  // After decompression.
inline constexpr std::uint64_t kRecordBytes = 16 << 20;    // One line, protobuf message or JSON token.
inline constexpr std::uint64_t kStackDepth = 100'000;
inline constexpr std::uint64_t kCallTreeNodes = 100'000'000;
inline constexpr std::uint64_t kMappings = 100'000;  // Of one process.
inline constexpr std::uint64_t kSampleTypes = 1000;  // Or events.
inline constexpr std::uint64_t kLabels = 64;         // Of one sample.
inline constexpr std::uint64_t kSkippedLines = 1'000'000;

// Real profiles shrink up to about 100 times, and deflate cannot pass 1,032.
inline constexpr std::uint64_t kExpansion = 500;
inline constexpr std::uint64_t kZstdExpansion = 5000;  // In perf.data, where equal stack copies shrink far more.
inline constexpr std::uint64_t kExpansionFreeBytes = 64 << 20;

}  // namespace whyslow::formats::limit

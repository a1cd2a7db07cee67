#include "collectors/formats/jfr_chunk.h"

#include <fmt/core.h>

#include <algorithm>

namespace whyslow::formats::jfr {
namespace {

constexpr std::size_t kChunkHeaderBytes = 68;
constexpr std::uint64_t kMostChunkBytes = (4ULL << 30) - 1;  // The JDK starts a new chunk after 12 MB.
constexpr std::uint64_t kCheckpointType = 1;
constexpr std::uint64_t kMostWorkPerByte = 200;
constexpr std::uint64_t kFreeWorkBytes = 16 << 20;
constexpr double kLongestSpanNs = 2e18;  // Sums of times within it cannot overflow.

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

std::int64_t whole_ns(double nanoseconds) {
  return static_cast<std::int64_t>(std::clamp(nanoseconds, -kLongestSpanNs, kLongestSpanNs));
}

std::uint64_t read_field(Cursor& cursor, const Field& field, int depth);

// Both return a number's value, and the position of anything else.
std::uint64_t read_value(Cursor& cursor, const Type& type, int depth) {
  const std::size_t position = cursor.position();
  switch (type.layout) {
    case Type::Layout::number:
      return cursor.number();
    case Type::Layout::one_byte:
      return cursor.byte();
    case Type::Layout::four_bytes:
    case Type::Layout::eight_bytes:
      cursor.take(type.layout == Type::Layout::four_bytes ? 4 : 8);
      break;
    case Type::Layout::text:
      cursor.skip_text();
      break;
    case Type::Layout::fields:
      // Every value must take a byte, or a small file could describe endless work.
      if (type.fields.empty()) cursor.fail("a value has a type without fields");
      if (depth > kMostNesting) cursor.fail(fmt::format("a value nests past the limit of {} levels", kMostNesting));
      for (const Field& field : type.fields) read_field(cursor, field, depth + 1);
  }
  return position;
}

std::uint64_t read_field(Cursor& cursor, const Field& field, int depth) {
  const auto read_one = [&] {
    return field.holds_numbers() ? cursor.number() : read_value(cursor, *field.type, depth);
  };
  if (!field.array) return read_one();
  const std::size_t position = cursor.position();
  if (!field.pooled && field.type->is_row_of_numbers) {
    cursor.skip_numbers(cursor.count() * field.type->fields.size());
  } else {
    for (std::uint64_t left = cursor.count(); left > 0; --left) read_one();
  }
  return position;
}

}  // namespace

Record::Record(const Chunk& chunk, const Type& type, Cursor& cursor) : chunk_(&chunk), type_(&type) {
  const std::size_t start = cursor.position();
  for (std::size_t at = 0; at < type.fields.size(); ++at) {
    const std::uint64_t value = read_field(cursor, type.fields[at], 0);
    if (at < kKeptFields) values_[at] = value;
  }
  chunk.spend(cursor.position() - start);
}

Record Record::record(std::string_view field) const { return record_at(find(field)); }

Record Record::record_at(std::size_t at) const {
  if (at == kKeptFields) return {};
  const Field& field = type_->fields[at];
  if (field.array || field.type->layout != Type::Layout::fields) return {};
  const std::size_t position = field.pooled ? chunk_->constant_position(*field.type, values_[at]) : values_[at];
  if (position == 0) return {};
  Cursor cursor = chunk_->bytes_.at(position);
  return {*chunk_, *field.type, cursor};
}

std::string Record::text_at(std::size_t at, int depth) const {
  if (at == kKeptFields || type_->fields[at].array || depth > kMostNesting) return {};
  const Field& field = type_->fields[at];
  if (field.type->layout != Type::Layout::text) {
    const Record wrapper = record_at(at);
    return wrapper && wrapper.type_->fields.size() == 1 ? wrapper.text_at(0, depth + 1) : std::string();
  }
  std::size_t position = field.pooled ? chunk_->constant_position(*field.type, values_[at]) : values_[at];
  if (position == 0) return {};
  if (Cursor cursor = chunk_->bytes_.at(position); cursor.byte() == static_cast<int>(Cursor::Encoding::pooled)) {
    position = chunk_->constant_position(*field.type, cursor.number());
  }
  std::string text = position == 0 ? std::string() : chunk_->bytes_.at(position).text();
  chunk_->spend(text.size());
  return text;
}

std::optional<Items> Record::items(std::string_view array_field) const {
  const std::size_t at = find(array_field);
  if (at == kKeptFields) return std::nullopt;
  const Field& field = type_->fields[at];
  if (!field.array || field.pooled || field.type->layout != Type::Layout::fields) return std::nullopt;
  return Items(*chunk_, *field.type, chunk_->bytes_.at(values_[at]));
}

std::string_view Items::next() {
  current_ = rest_;
  --left_;
  if (type_.is_row_of_numbers) {
    rest_.skip_numbers(type_.fields.size());
  } else {
    read_value(rest_, type_, 0);
  }
  return Cursor(current_).take(rest_.position() - current_.position());
}

Record Items::current() const {
  Cursor cursor = current_;
  return {chunk_, type_, cursor};
}

double Record::duration_ns(std::string_view field) const {
  const auto ticks = static_cast<double>(static_cast<std::int64_t>(number(field)));
  return std::clamp(ticks * chunk_->header_.tick_ns, 0.0, kLongestSpanNs);
}

std::int64_t Record::start_ns() const {
  const auto ticks = static_cast<std::int64_t>(number("startTime") - chunk_->header_.start_ticks);
  return chunk_->start_ns() + whole_ns(static_cast<double>(ticks) * chunk_->header_.tick_ns);
}

Chunk::Header Chunk::peek_header(Input& input) {
  const std::string_view bytes = input.peek(kChunkHeaderBytes);
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) input.fail("no JFR chunk starts here, after the last one");
  if (bytes.size() < kChunkHeaderBytes) input.fail_cut_short("the header of a JFR chunk");
  const auto word = [&](std::size_t number) { return big_endian(bytes.substr(8 * number, 8)); };
  if (const std::uint64_t major = big_endian(bytes.substr(4, 2)); major != 1 && major != 2) {
    input.fail(fmt::format("this is version {}.{} of JFR. Versions 1 and 2 can be read, as OpenJDK writes them.", major,
                           big_endian(bytes.substr(6, 2))));
  }
  if (word(1) > kMostChunkBytes) input.fail("a JFR chunk is larger than the limit of 4 GiB");
  if (word(3) == 0) input.fail("the recorder stopped before it wrote this chunk's metadata, so it cannot be read");
  if (word(3) < kChunkHeaderBytes || word(3) >= word(1) || word(7) == 0) input.fail("a JFR chunk's header is damaged");
  return {.offset = input.offset(),
          .size = word(1),
          .metadata = word(3),
          .start_ns = static_cast<std::int64_t>(word(4) & INT64_MAX >> 1),
          .duration_ns = whole_ns(static_cast<double>(word(5))),
          .start_ticks = word(6),
          .tick_ns = 1e9 / static_cast<double>(word(7)),
          .finished = bytes[64] == 0};
}

Chunk::Chunk(Input& input)
    : header_(peek_header(input)),
      bytes_(input.take(header_.size, "a JFR chunk"), input, header_.offset),
      metadata_(bytes_.at(header_.metadata).event()) {
  for (Cursor events = bytes_.at(kChunkHeaderBytes); events.remaining() > 0;) {
    if (Cursor event = events.event(); event.number() == kCheckpointType) index_constants(event);
  }
}

void Chunk::index_constants(Cursor checkpoint) {
  for (int unused = 0; unused < 3; ++unused) checkpoint.number();  // Time, duration and the way to the one before.
  checkpoint.byte();
  for (std::uint64_t pools = checkpoint.count(); pools > 0; --pools) {
    const Type* type = metadata_.find(checkpoint.number());
    if (type == nullptr) checkpoint.fail("a constant pool has a type that the metadata does not declare");
    for (std::uint64_t left = checkpoint.count(); left > 0; --left) {
      const std::uint64_t key = checkpoint.number();
      constants_.try_emplace({type->index, key}, checkpoint.position());
      read_value(checkpoint, *type, 0);
    }
  }
  if (checkpoint.remaining() > 0) checkpoint.fail("a constant pool is shorter than its event");
}

std::size_t Chunk::constant_position(const Type& type, std::uint64_t key) const {
  const auto found = constants_.find({type.index, key});
  return found == constants_.end() ? 0 : found->second;
}

bool Chunk::declares(std::string_view type) const {
  return std::ranges::find(metadata_.types(), type, &Type::name) != metadata_.types().end();
}

void Chunk::read_events(const Handlers& handlers) const {
  std::vector<const Handler*> handler_of_type;
  for (const Type& type : metadata_.types()) {
    const auto found = handlers.find(type.name);
    handler_of_type.push_back(found == handlers.end() ? nullptr : &found->second);
  }
  for (Cursor events = bytes_.at(kChunkHeaderBytes); events.remaining() > 0;) {
    Cursor event = events.event();
    const std::uint64_t id = event.number();
    const Type* type = id > kCheckpointType ? metadata_.find(id) : nullptr;
    if (type != nullptr && handler_of_type[type->index] != nullptr) {
      (*handler_of_type[type->index])(Record(*this, *type, event));
    }
  }
}

void Chunk::spend(std::size_t bytes) const {
  spent_ += bytes;
  if (spent_ > kFreeWorkBytes + kMostWorkPerByte * header_.size) {
    bytes_.fail(fmt::format("the chunk's constants expand past the limit of {} times its size", kMostWorkPerByte));
  }
}

}  // namespace whyslow::formats::jfr

// Each function here is both inlined into main and kept out of line, so that its two names can be compared.

#define BOTH __attribute__((always_inline)) inline
#define WORK(n) sink = sink * 3 + (n)

volatile int sink;
int table_of_counts[64];

template <typename T>
struct Box {};
struct Point {};

static BOTH void file_local() { WORK(1); }

namespace {
BOTH void hidden(Point) { WORK(2); }

struct Parser {
  BOTH void next() const { WORK(3); }
  BOTH void operator<<(int) { WORK(4); }
};

template <typename Key, int Size>
struct Table {
  BOTH static void find() { WORK(5 + Size); }
};

template <typename T, typename = void, bool Checked = true>
BOTH void with_defaults() {
  WORK(20);
}

template <typename T>
BOTH void nested() {
  WORK(21);
}
}  // namespace

namespace outer::inner {
static BOTH void deep() { WORK(22); }
extern "C" BOTH void c_linkage() { WORK(23); }

template <typename T>
BOTH void shared() {
  WORK(24);
}
}  // namespace outer::inner

template <typename Pointer>
__attribute__((noinline)) void keep(Pointer pointer) {
  static volatile Pointer kept;
  kept = pointer;
}

int main() {
  struct Local {
    BOTH static void run() { WORK(25); }
  };
  auto lambda = [](int n) __attribute__((always_inline)) { WORK(n); };
  Parser parser;

  file_local();
  hidden({});
  parser.next();
  parser << 1;
  Table<const unsigned long*, 4>::find();
  with_defaults<Point>();
  nested<Box<Box<int>>>();
  outer::inner::deep();
  outer::inner::c_linkage();
  outer::inner::shared<unsigned short>();
  Local::run();
  lambda(26);

  keep(file_local);
  keep(hidden);
  keep(&Parser::next);
  keep(&Parser::operator<<);
  keep(Table<const unsigned long*, 4>::find);
  keep(with_defaults<Point>);
  keep(nested<Box<Box<int>>>);
  keep(outer::inner::deep);
  keep(outer::inner::c_linkage);
  keep(outer::inner::shared<unsigned short>);
  keep(Local::run);
  keep(&decltype(lambda)::operator());
  __builtin_printf("%d\n", sink);
}

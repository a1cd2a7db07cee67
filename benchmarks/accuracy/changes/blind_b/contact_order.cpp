// what: a comparator lambda now ignores case; the time shows inside the sort
// verdict: regressed
// culprit: sort_contacts
// kind: cpu
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

struct Contact {
  std::string name;
  int id;
};

__attribute__((noinline)) void sort_contacts(std::vector<const Contact*>& view) {
  std::sort(view.begin(), view.end(), [](const Contact* a, const Contact* b) {
#if HEAD
    return std::lexicographical_compare(a->name.begin(), a->name.end(), b->name.begin(), b->name.end(),
                                        [](unsigned char x, unsigned char y) { return tolower(x) < tolower(y); });
#else
    return a->name < b->name;
#endif
  });
}

int main() {
  std::mt19937 random(7);
  std::vector<Contact> contacts;
  for (int i = 0; i < 3000; ++i) contacts.push_back({"customers/europe/" + std::to_string(random()), i});
  std::vector<const Contact*> view;
  for (const auto& contact : contacts) view.push_back(&contact);
  long sum = 0;
  for (int i = 0; i < 220; ++i) {
    std::shuffle(view.begin(), view.end(), random);
    sort_contacts(view);
    sum += view.front()->id;
  }
  printf("%ld\n", sum);
}

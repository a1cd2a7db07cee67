// what: the cheap test of the region moves below the scoring of skills, so most candidates are scored and then dropped
// verdict: regressed
// culprit: best_candidate
// kind: cpu
// causal: if (job.region != person.region) continue;
#include <cstdio>
#include <vector>

constexpr int kSkills = 40;
struct Profile { int region; int salary; short skills[kSkills]; };

static unsigned seed = 31;
static int next(int limit) { return ((seed = seed * 1664525 + 1013904223) >> 9) % limit; }

Profile random_profile() {
#if HEAD
  Profile profile{};
#else
  Profile profile;
#endif
  profile.region = next(3);
  profile.salary = 30 + next(90);
  for (short& level : profile.skills) level = next(10);
  return profile;
}

#if HEAD
int skill_score(const Profile& job, const Profile& person) {
#else
int fit(const Profile& job, const Profile& person) {
#endif
  int score = 0;
  for (int k = 0; k < kSkills; ++k) {
#if HEAD
    const int gap = job.skills[k] - person.skills[k];
#else
    int gap = job.skills[k] - person.skills[k];
#endif
    score += (100 - gap * gap) / (k + 1);
  }
  return score;
}

int best_candidate(const Profile& job, const std::vector<Profile>& people) {
  int best = -1, best_score = -1;
#if HEAD
  for (int i = 0, count = people.size(); i < count; ++i) {
#else
  for (int i = 0; i < (int)people.size(); ++i) {
#endif
    const Profile& person = people[i];
#if HEAD
#else
    if (person.region != job.region) continue;
#endif
    int over_budget = person.salary > job.salary ? person.salary - job.salary : 0;
#if HEAD
    int score = skill_score(job, person) - over_budget;
#else
    int score = fit(job, person) - over_budget;
#endif
    if (score <= best_score) continue;
#if HEAD
    if (job.region != person.region) continue;
#endif
    best = i;
    best_score = score;
  }
  return best;
}

int main() {
  std::vector<Profile> people;
#if HEAD
  while (people.size() < 3000) people.push_back(random_profile());
#else
  for (int i = 0; i < 3000; ++i) people.push_back(random_profile());
#endif
  unsigned long sum = 0;
  for (int i = 0; i < 1000; ++i) {
    const Profile job = random_profile();
    sum = sum * 7 + best_candidate(job, people);
  }
  printf("%lu\n", sum);
}

#include "profilers/recording/running_sample.h"

#include "collectors/profile/wait_marks.h"

namespace whyslow::profilers {

void RunningPlace::add(Profile& profile, std::size_t type, double value) const {
  if (value <= 0) return;
  if (kernel_share < 1) profile.add(user, type, value * (1 - kernel_share));
  if (kernel_share > 0) profile.add(kernel, type, value * kernel_share);
}

RunningPlace place_running(CaptureBuilder& builder, const RunningSample& sample) {
  Sample user = builder.place(sample.seen);
  if (sample.seen.in_agent) user = builder.below(user, "[whyslow]");
  if (const auto& frames = sample.seen.stack.frames;
      !sample.seen.in_agent && !frames.empty() && frames[0].module->pauses_at(frames[0].address))
    user = builder.below(user, kSpinFrame);
  if (sample.kernel_share == 0) return {user, user, 0};
  Sample kernel = builder.below(user, kKernelFrame);
  kernel.stack = builder.target.addresses.push(builder.profile, kernel.stack, sample.kernel_frames);
  return {user, kernel, sample.kernel_share};
}

}  // namespace whyslow::profilers

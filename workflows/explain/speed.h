#pragma once

#include "workflows/explain/inquiry.h"

// Profiles and scores come from different runs, which did not run at the same speed. `measured` is each side's mean
// score.
namespace whyslow::explain {

// Takes out the factor by which both sides' profiled runs were slower, or both faster, than the measured ones. That is
// the cost of sampling and the machine's drift. What only one side shows stays, and so ends up as unexplained.
void remove_shared_slowdown(Books& books, const BothSides<double>& measured);

// Whether one account holds so much of both sides' time that the rest cannot hold the change.
bool has_sole_account(const Inquiry& inquiry, const BothSides<double>& measured);

// Gives each profiled run the measured length. Only with a sole account is that no guess about where the change lies.
void fit_to_scores(Books& books, const BothSides<double>& measured);

}  // namespace whyslow::explain

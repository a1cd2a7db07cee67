#include <cstdio>

#include "src/parser.h"

int main() {
  const std::string_view text =
      "select customer_account_number, shipping_address_line, total_order_amount from completed_customer_orders "
      "where total_order_amount > 250 and warehouse_region_code = 17 order by order_completion_date";
  long clauses = 0;
  for (int round = 0; round < 600'000; ++round) clauses += parse_query(text).clauses;
  std::printf("%ld clauses\n", clauses);
}

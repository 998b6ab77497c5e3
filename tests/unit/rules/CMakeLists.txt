regent_test(rules regent_rules)

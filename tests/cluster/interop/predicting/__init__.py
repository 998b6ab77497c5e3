"""Has Regent predict what Apache Kafka will do, acts, and compares. See docs/testing.md."""

# One job for each cluster, named "regent" or beginning with it, with every broker's admin port.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: regent
    static_configs:
      - targets: [kafka1.example.com:10092, kafka2.example.com:10092, kafka3.example.com:10092]
    # For brokers with TLS and users, as one of regent.readonly.users:
    # scheme: https
    # tls_config: {ca_file: /etc/prometheus/regent-ca.pem}
    # basic_auth: {username: grafana, password_file: /etc/prometheus/regent-password}

  # regent serve in front of Apache Kafka. It reads offsets and groups every 10 s.
  - job_name: regent-kafka
    static_configs:
      - targets: [127.0.0.1:8080]

<!-- The broker of another Kafka release. docs/apache-kafka.md says how to run the tests on it. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>regent</groupId>
  <artifactId>other-kafka</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<!-- A Flume agent with its HTTP sink. `mvn validate -Dhome=DIR` fills DIR/lib. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shamal</groupId>
  <artifactId>flume-peer</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <properties><flume>1.11.0</flume></properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.flume</groupId><artifactId>flume-ng-node</artifactId><version>${flume}</version>
      <!-- The other sinks and channels, which bring Hadoop with them. -->
      <exclusions>
        <exclusion><groupId>org.apache.flume.flume-ng-sinks</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.flume.flume-ng-channels</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>org.apache.flume.flume-ng-sinks</groupId><artifactId>flume-http-sink</artifactId><version>${flume}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.32</version></dependency>
  </dependencies>
  <build><plugins><plugin>
    <artifactId>maven-dependency-plugin</artifactId>
    <version>2.8</version>
    <executions>
      <execution>
        <phase>validate</phase><goals><goal>copy-dependencies</goal></goals>
        <configuration><outputDirectory>${home}/lib</outputDirectory></configuration>
      </execution>
    </executions>
  </plugin></plugins></build>
</project>

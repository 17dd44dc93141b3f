// How Java's Kafka clients are told to connect, as our options.
import { mapAt, scalarAt } from "../java-bean.ts";
import type { YamlNode, YamlScalar } from "../yaml/node.ts";
import { choose, millisecondsOf, type Properties } from "./properties.ts";

const PROTOCOLS = {
  PLAINTEXT: { hasTls: false, hasSasl: false },
  SSL: { hasTls: true, hasSasl: false },
  SASL_PLAINTEXT: { hasTls: false, hasSasl: true },
  SASL_SSL: { hasTls: true, hasSasl: true },
};
const MECHANISMS = { PLAIN: "plain", "SCRAM-SHA-256": "scram-sha-256", "SCRAM-SHA-512": "scram-sha-512" };
const JAAS_OPTION = /([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))/g;

export function accessOptions(props: Properties): Record<string, YamlNode | undefined> {
  const protocol = props.take("security.protocol");
  const chosen = choose(protocol, props.nameOf("security.protocol"), PROTOCOLS, props.reader);
  // With a protocol that is not known, what the other properties ask for is kept rather than called idle.
  const { hasTls, hasSasl } = chosen ?? { hasTls: props.hasAny("ssl."), hasSasl: props.hasAny("sasl.") };
  return {
    tls: protocol && hasTls ? tlsOf(props, protocol) : undefined,
    sasl: protocol && hasSasl ? saslOf(props, protocol) : undefined,
    clientId: props.takeText("client.id"),
    requestTimeout: millisecondsOf(props.take("request.timeout.ms")),
  };
}

function tlsOf(props: Properties, { location }: YamlNode): YamlNode {
  const [trusted, own] = [pemFile(props, "truststore"), pemFile(props, "keystore")];
  const tls = mapAt(location, {
    ca: props.takeText("ssl.truststore.certificates") ?? trusted,
    cert: props.takeText("ssl.keystore.certificate.chain") ?? own,
    key: props.takeText("ssl.keystore.key") ?? own,
    passphrase: props.takeText("ssl.key.password"),
  });
  return tls.entries.size > 0 ? tls : scalarAt(location, true);
}

function pemFile(props: Properties, store: "truststore" | "keystore"): YamlScalar | undefined {
  const [file, type] = [props.takeText(`ssl.${store}.location`), props.takeText(`ssl.${store}.type`)];
  props.take(`ssl.${store}.password`);
  if (!file || type?.text.toUpperCase() === "PEM") return file;
  const convert =
    store === "truststore"
      ? `"keytool -list -rfc -keystore ${file.text}" prints its certificates as PEM`
      : `"keytool -importkeystore" turns it into PKCS12, and "openssl pkcs12" that into PEM`;
  const fix = `Name a PEM file, and set "ssl.${store}.type" to PEM, which suits Storm too: ${convert}.`;
  return props.reader.report(file, `${props.nameOf(`ssl.${store}.location`)} is one of Java's key stores. ${fix}`);
}

/** No message here may quote the JAAS text, which holds a password. */
function saslOf(props: Properties, protocol: YamlNode): YamlNode | undefined {
  const { reader, owner } = props;
  const [written, jaas] = [props.take("sasl.mechanism"), props.takeText("sasl.jaas.config")];
  // That is Java's default.
  const chosen = written ?? scalarAt(protocol.location, "GSSAPI");
  const mechanism = choose(chosen, props.nameOf("sasl.mechanism"), MECHANISMS, reader);
  if (!mechanism) return undefined;
  const { location } = jaas ?? protocol;
  const found = [...(jaas?.text ?? "").matchAll(JAAS_OPTION)].map(([, name, ...values]) => {
    return [name, scalarAt(location, (values.find((value) => value !== undefined) ?? "").replace(/\\(.)/g, "$1"))];
  });
  const { username, password } = Object.fromEntries(found);
  if (!username || !password) {
    const form = `'... required username="NAME" password="secret:env:VARIABLE";'`;
    reader.report({ location }, `${owner} logs in by SASL, so it needs "sasl.jaas.config" in the form ${form}.`);
  }
  return mapAt(location, { mechanism: scalarAt(chosen.location, mechanism), username, password });
}

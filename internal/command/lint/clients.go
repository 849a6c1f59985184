package lint

import (
	"slices"
)

// client is what is known of a program that probes run. A list of flags or words is one string, with spaces between them.
type client struct {
	names string
	// runtime names what each start loads, for a program that takes a second or more of CPU time.
	runtime string

	protocol protocol
	// hostFlags, portFlags and addressFlags say where to connect. An address is a URL, or a host and a port.
	hostFlags, portFlags, addressFlags string
	// operands says what the arguments that are no flags mean.
	operands operands
	// variables stand in for the flags that say where to connect.
	variables string
	// detourFlags send the connection elsewhere than the address says.
	detourFlags string
	tlsFlags    string
	// timeoutFlags limit its whole run.
	timeoutFlags string
	// valueFlags are the other flags that take a value, and attachedFlags those that take one only without a space.
	valueFlags, attachedFlags string
	// hasLongFlags says that a word after one dash is a single flag, as in Go, and no run of letters.
	hasLongFlags bool

	// defaultPort is where it connects unless it is told, and where its server listens.
	defaultPort int32
	// serverPorts holds the keys of the settings that move its server to another port.
	serverPorts string
	// portOption gives it a port, which takes the place of %d. It goes after the program's name, or else last.
	portOption      string
	takesOptionLast bool
	// prefersSocket says that it reaches localhost through a Unix socket, whatever the port.
	prefersSocket bool

	// needsOperand says that without one it reads commands from its input.
	needsOperand bool
	outward      []outwardCheck
	lie          *lie
}

type operands uint8

const (
	// address is a URL, whose scheme may be left out. With neither of these, the operands are a subcommand.
	address operands = iota + 1
	hostThenPort
)

// outwardCheck is a subcommand that fails when something other than this container is unwell.
type outwardCheck struct {
	// words start the operands, and a flag among unless keeps the check local.
	words, unless string
	// needs is what the check depends on. It follows "which fails without" in the message.
	needs string
}

// lie describes a failure on which a client still exits with 0.
type lie struct {
	// subcommand, if set, is the only one that lies. A flag among unless mends it.
	subcommand, unless string
	message, hint      string
	// flag mends it after the program's name, or else filter does at the end.
	flag, filter string
	// suitsLiveness says that the server is alive in such a case, and isMild that it can serve too.
	suitsLiveness, isMild bool
}

const (
	aJVM    = "a JVM"
	aQuorum = "a quorum of the cluster"
)

var clients = []client{
	{
		names:        "curl",
		protocol:     overHTTP,
		operands:     address,
		addressFlags: "--url",
		detourFlags:  "--unix-socket --abstract-unix-socket --resolve --connect-to -x --proxy -K --config",
		timeoutFlags: "-m --max-time",
		valueFlags: "-A -b -c -d -D -e -E -F -H -o -T -u -w -X --cacert --cert --connect-timeout --data --header --key --noproxy " +
			"--output --request --retry --user --user-agent --write-out",
		lie: &lie{
			unless:  "-f --fail --fail-with-body -K --config",
			message: "curl passes on an HTTP error, such as 503",
			hint:    "add -f",
			flag:    "-f",
		},
	},
	{
		names:        "wget",
		protocol:     overHTTP,
		operands:     address,
		timeoutFlags: "-T --timeout",
		valueFlags:   "-O -o -t -U -Y --header --output-document --password --tries --user",
	},
	{
		names:        "grpc_health_probe grpc-health-probe",
		protocol:     overGRPC,
		addressFlags: "-addr",
		tlsFlags:     "-tls -alts -spiffe",
		timeoutFlags: "-rpc-timeout -connect-timeout",
		valueFlags:   "-service -tls-ca-cert -tls-client-cert -tls-client-key -tls-server-name -user-agent -rpc-header",
		hasLongFlags: true,
	},
	{names: "nc ncat netcat /dev/tcp", protocol: overTCP, operands: hostThenPort, detourFlags: "-U -x", valueFlags: "-i -p -q -s -w"},
	{
		names:        "redis-cli valkey-cli keydb-cli",
		hostFlags:    "-h",
		portFlags:    "-p",
		addressFlags: "-u",
		detourFlags:  "-s --cluster --eval --scan --stat --latency --version -v",
		valueFlags:   "-a -n -r -i -t --user --pass --cacert --cacertdir --cert --key --sni",
		hasLongFlags: true,
		defaultPort:  6379,
		serverPorts:  "port redisport redisportnumber valkeyportnumber",
		portOption:   "-p %d",
		needsOperand: true,
		outward:      []outwardCheck{{words: "cluster info", needs: "the other nodes of the cluster"}},
		lie: &lie{
			subcommand:    "ping",
			unless:        "-e",
			message:       "redis-cli exits with 0 on an error reply, such as LOADING or NOAUTH",
			hint:          "check that the answer is PONG",
			filter:        "| grep -q PONG",
			suitsLiveness: true,
		},
	},
	{
		names:        "pg_isready psql",
		hostFlags:    "-h --host",
		portFlags:    "-p --port",
		variables:    "PGHOST PGPORT PGSERVICE",
		timeoutFlags: "--timeout",
		valueFlags:   "-c -d -f -U -v --command --dbname --username",
		defaultPort:  5432,
		serverPorts:  "port p postgresqlportnumber",
		portOption:   "-p %d",
	},
	{
		names:         "mysqladmin mariadb-admin mysql mariadb",
		hostFlags:     "-h --host",
		portFlags:     "-P --port",
		variables:     "MYSQL_HOST MYSQL_TCP_PORT",
		detourFlags:   "-S --socket --defaults-file --defaults-extra-file",
		valueFlags:    "-D -e -u --execute --user",
		attachedFlags: "-p",
		defaultPort:   3306,
		serverPorts:   "port mysqlportnumber mariadbportnumber",
		portOption:    "-P %d",
		prefersSocket: true,
		lie: &lie{
			subcommand:    "ping",
			message:       "ping exits with 0 when access is denied",
			hint:          "run status instead of ping",
			suitsLiveness: true,
			isMild:        true,
		},
	},
	mongoShell("mongosh", "Node.js"),
	mongoShell("mongo", ""),
	{
		names:           "consul",
		addressFlags:    "-http-addr",
		variables:       "CONSUL_HTTP_ADDR",
		valueFlags:      "-token -ca-file",
		hasLongFlags:    true,
		defaultPort:     8500,
		serverPorts:     "httpport consulhttpportnumber",
		portOption:      "-http-addr=127.0.0.1:%d",
		takesOptionLast: true,
		outward: []outwardCheck{
			{words: "operator", unless: "-stale", needs: aQuorum},
			{words: "catalog", unless: "-stale", needs: aQuorum},
			{words: "kv", unless: "-stale", needs: aQuorum},
		},
	},
	{
		names:        "etcdctl",
		addressFlags: "--endpoints",
		variables:    "ETCDCTL_ENDPOINTS",
		timeoutFlags: "--command-timeout",
		valueFlags:   "--cacert --cert --key --user --password --consistency --dial-timeout -w",
		defaultPort:  2379,
		outward: []outwardCheck{
			{words: "endpoint health", needs: aQuorum},
			{words: "cluster-health", needs: aQuorum},
			{words: "get", unless: "--consistency", needs: aQuorum},
			{words: "put", needs: aQuorum},
		},
	},
	{
		names:        "vault bao",
		addressFlags: "-address",
		variables:    "VAULT_ADDR BAO_ADDR",
		hasLongFlags: true,
		defaultPort:  8200,
		outward:      []outwardCheck{{words: "status", needs: "someone to unseal it, which each restart undoes"}},
	},
	{
		names:        "rabbitmqctl rabbitmq-diagnostics rabbitmq-queues",
		runtime:      "an Erlang VM",
		timeoutFlags: "-t --timeout",
		valueFlags:   "-n --node",
		defaultPort:  5672,
		outward:      []outwardCheck{{words: "check_alarms", needs: "every node of the cluster free of alarms"}},
	},
	{names: "nodetool", runtime: aJVM, defaultPort: 9042},
	{names: "kafka-topics.sh kafka-topics kafka-broker-api-versions.sh kafka-broker-api-versions", runtime: aJVM, defaultPort: 9092},
	{names: "zkServer.sh zkCli.sh", runtime: aJVM, defaultPort: 2181},
	{names: "cypher-shell", runtime: aJVM, defaultPort: 7687},
	{names: "java jboss-cli.sh", runtime: aJVM},
	{names: "celery", runtime: "the whole Python application", timeoutFlags: "-t --timeout"},
	{names: "airflow", runtime: "the whole Python application", outward: []outwardCheck{{words: "db check", needs: "the database"}}},
	{names: "rails rake", runtime: "the whole Ruby application"},
	{names: "kubectl", valueFlags: "-n --namespace", outward: []outwardCheck{{words: "get", needs: "the API server"}}},
}

func mongoShell(name, runtime string) client {
	return client{
		names:       name,
		runtime:     runtime,
		hostFlags:   "--host",
		portFlags:   "--port",
		operands:    address,
		valueFlags:  "-u -p --eval --username --password --authenticationDatabase --tlsCAFile --tlsCertificateKeyFile",
		defaultPort: 27017,
		serverPorts: "port mongodbportnumber",
		portOption:  "--port %d",
	}
}

// trivialPrograms only look at a file or a process, and end at once.
const trivialPrograms = "cat test [ true false : ls stat echo printf grep egrep pgrep pidof ps kill touch date find " +
	"wc head tail tee tr cut sort dirname /dev/tcp"

// clientNamed returns nil for a program that is not known.
func clientNamed(program string) *client {
	if i := slices.IndexFunc(clients, func(c client) bool { return listHas(c.names, program) }); i >= 0 {
		return &clients[i]
	}
	return nil
}

package secret

import (
	"path"
	"slices"
	"strings"
)

// client says which of a program's short flags take a secret.
type client struct {
	// secret holds the flags' letters. valued holds the other letters that take a value, and so end a run of flags.
	secret, valued string
	// header is the letter that takes "Name: value", or zero.
	header byte
	// after holds the words, in lower case, that are followed by nothing but credentials.
	after []string
	// takesLogin says that an argument with a slash is "user/password".
	takesLogin bool
}

var (
	redisClient = client{secret: "a", valued: "hpsunritdD", after: []string{"auth"}}
	mysqlClient = client{secret: "p", valued: "uhPSeD", after: []string{"password"}}
	mongoClient = client{secret: "p", valued: "uh"}
	// plainClient is for a program that has no short flag for a secret.
	plainClient = client{}
)

var clients = map[string]*client{
	"curl":          {secret: "uUbdEF", valued: "AoXmwexCKTrzD", header: 'H'},
	"wget":          &plainClient,
	"http":          {secret: "a"},
	"grpcurl":       {header: 'H'},
	"redis-cli":     &redisClient,
	"valkey-cli":    &redisClient,
	"keydb-cli":     &redisClient,
	"mysql":         &mysqlClient,
	"mysqladmin":    &mysqlClient,
	"mysqlsh":       &mysqlClient,
	"mysqlshow":     &mysqlClient,
	"mariadb":       &mysqlClient,
	"mariadb-admin": &mysqlClient,
	"mongo":         &mongoClient,
	"mongosh":       &mongoClient,
	"cqlsh":         &mongoClient,
	"cypher-shell":  &mongoClient,
	"sshpass":       &mongoClient,
	"rabbitmqadmin": {secret: "p", valued: "uHPV"},
	"rabbitmqctl":   {after: []string{"authenticate_user", "change_password"}},
	"sqlcmd":        {secret: "P", valued: "SUQqdlt"},
	"mosquitto_sub": {secret: "P", valued: "hputCWi"},
	"mosquitto_pub": {secret: "P", valued: "hputmi"},
	"ldapsearch":    {secret: "w", valued: "HhpDbs"},
	"ldapwhoami":    {secret: "w", valued: "HhpD"},
	"smbclient":     {secret: "U", valued: "Lcp"},
	"gsql":          {secret: "W", valued: "hpUdc"},
	"vault":         {after: []string{"login"}},
	"db2":           {after: []string{"using"}},
	"sqlplus":       {takesLogin: true},
	"snmpget":       {secret: "cAX", valued: "vul"},
}

// plainPrograms are often in a probe, and have flags that would otherwise be taken for a password's.
var plainPrograms = strings.Fields(`sh bash ash dash zsh ksh set test [ [[ cat ls stat find grep egrep pgrep pidof ps kill mkdir
	ss netstat nc ncat ping psql pg_isready awk sed tr cut sort wc head tail date python python3
	rabbitmq-diagnostics grpc_health_probe grpc-health-probe`)

// clientNamed returns what is known of the program that a word names, or nil.
func clientNamed(word string) *client {
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
	if slices.Contains(plainPrograms, name) {
		return &plainClient
	}
	return clients[name]
}

// doubtfulLetters are the short flags that take a secret in one program or another.
const doubtfulLetters = "pPawuUtkH"

// longWordsWithP start as "-pSECRET" does, and are the flags of programs that give long ones a single dash.
var longWordsWithP = strings.Fields("port path probe proto protocol ping pid plaintext prefix print profile")

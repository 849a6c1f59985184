// Command try-and-tune is a server that is slow to start.
package main

import (
	"log"
	"net/http"
	"time"
)

func main() {
	time.Sleep(2500 * time.Millisecond)
	http.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	log.Fatal((&http.Server{Addr: "127.0.0.1:18080", ReadHeaderTimeout: time.Minute}).ListenAndServe())
}

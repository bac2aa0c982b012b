#!/bin/sh
# certificates.sh DIRECTORY: makes an authority (ca.pem), what it has signed for localhost and
# 127.0.0.1 (server.pem) and for a client (client.pem), and a self-signed stranger.pem for localhost.
# Each file holds its key too.
set -eu
mkdir -p "$1"
cd "$1"

certify() {
    name=$1
    shift
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -subj "/CN=test $name" -keyout "$name.key" -out "$name.crt" "$@" 2>"$name.log"
    cat "$name.crt" "$name.key" >"$name.pem"
}

certify ca
certify server -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost,IP:127.0.0.1
certify client -CA ca.crt -CAkey ca.key
certify stranger -addext subjectAltName=DNS:localhost,IP:127.0.0.1

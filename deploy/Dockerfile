# From the repository's root: docker build -f deploy/Dockerfile -t kubectl-nrt-gc:0.2.0 .
FROM rust:1.95-alpine AS build
RUN apk add --no-cache make musl-dev perl
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
RUN cargo build --locked --profile dist --bin kubectl-nrt-gc

FROM scratch
COPY --from=build /build/target/dist/kubectl-nrt-gc /usr/bin/
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/usr/bin/kubectl-nrt-gc"]

# The image of a release, from the static binaries in its archives. The build context is dist/.
# Nothing runs during the build, so another architecture needs no emulator.
FROM --platform=$BUILDPLATFORM alpine:3 AS files
ARG TARGETARCH
ADD kubectl-nrt-gc_linux_$TARGETARCH.tar.gz /archive/

FROM scratch
COPY --from=files /archive/kubectl-nrt-gc /usr/bin/
COPY --from=files /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=files /archive/LICENSE /
USER 65532:65532
ENTRYPOINT ["/usr/bin/kubectl-nrt-gc"]

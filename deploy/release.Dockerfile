# The image of a release. The build context is dist/, where scripts/package puts the archives and the CA roots.
# Nothing is pulled and nothing runs during the build, so another architecture needs no emulator.
FROM scratch AS files
ARG TARGETARCH
ADD kubectl-nrt-gc_linux_$TARGETARCH.tar.gz /archive/

FROM scratch
COPY --from=files /archive/kubectl-nrt-gc /usr/bin/
COPY ca-certificates.crt /etc/ssl/certs/
COPY --from=files /archive/LICENSE /
USER 65532:65532
ENTRYPOINT ["/usr/bin/kubectl-nrt-gc"]

# Build from the repository's root: docker build -f docker/Dockerfile -t munin .
FROM rust:1.95-bookworm AS build
# The published image has `dist`, which needs 4 GB of memory to build.
ARG PROFILE=release
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo install --locked --path . --root /out --target-dir /src/target --profile "$PROFILE"

FROM debian:bookworm-slim
# Certificates for the webhook and the model of --semantic; time zones for the pages.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin munin \
    && install -d -o munin -g munin -m 0700 /data /backups
COPY --from=build /out/bin/munin /usr/local/bin/munin
# The root file system may be read-only, and an upgrade needs a temporary file.
ENV MUNIN_DATA=/data \
    MUNIN_LISTEN=0.0.0.0:8420 \
    HF_HOME=/data/models \
    TMPDIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=30s --timeout=10s --start-period=5m CMD ["munin", "health"]
ENTRYPOINT ["munin"]
CMD ["serve"]

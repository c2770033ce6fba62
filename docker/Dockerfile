# From the repository root: docker build -f docker/Dockerfile -t kankei .

FROM rust:1.95-bookworm AS build
# The base image has g++ for the bundled RocksDB. Its bindings need libclang, and AWS-LC may use CMake.
# Debian drops a version once it is patched, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends cmake libclang-dev \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /build
COPY . .
# The caches keep a second build from compiling RocksDB again.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo build --release --locked --bin kankei \
    && cp target/release/kankei /usr/local/bin/kankei

# It has libstdc++, the one library that the binary needs beyond libc.
FROM debian:bookworm-slim
RUN groupadd --gid 10001 kankei \
    && useradd --uid 10001 --gid kankei --no-create-home --shell /usr/sbin/nologin kankei \
    && install -d -o kankei -g kankei /data
COPY --from=build /usr/local/bin/kankei /usr/local/bin/kankei
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/kankei/
USER 10001:10001
# On this address the server starts only if KANKEI_API_KEY is set.
ENV KANKEI_DATA=/data KANKEI_LISTEN=0.0.0.0:7440
VOLUME /data
EXPOSE 7440
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["/bin/sh", "-c", "kankei health --url \"127.0.0.1:${KANKEI_LISTEN##*:}\""]
ENTRYPOINT ["kankei"]
CMD ["serve"]

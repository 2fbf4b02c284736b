# Build from the repository's root: docker build -f docker/Dockerfile -t durula .
FROM python:3.11-slim-bookworm AS build
ARG VENV=/opt/durula
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY cli cli
COPY normalizer normalizer
COPY schemas schemas
COPY training training
COPY worker worker
RUN python -m venv "$VENV"
RUN "$VENV/bin/pip" install --no-cache-dir -c constraints.txt '.[msk,registry]'
RUN "$VENV/bin/pip" uninstall --yes pip

FROM python:3.11-slim-bookworm
COPY --from=build /opt/durula /opt/durula
# Inside a container, loopback is out of Prometheus's reach. Which ports the host exposes is up to `docker run`.
ENV PATH=/opt/durula/bin:$PATH DURULA_METRICS_HOST=0.0.0.0 DURULA_METRICS_PORT=9464
USER 10001:10001
WORKDIR /tmp
EXPOSE 9464
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['DURULA_METRICS_PORT']), timeout=4); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["durula"]
CMD ["worker"]

FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir 'uv>=0.8,<1'
COPY . /source
# On Linux the usual torch brings gigabytes of CUDA libraries, so ask for the CPU build.
RUN uv venv /opt/twss-bot \
    && uv pip install --python /opt/twss-bot --no-cache --compile-bytecode --torch-backend cpu \
        'torch==2.13.0' '/source[postgres]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /data twss-bot
COPY --from=build /opt/twss-bot /opt/twss-bot
ENV PATH=/opt/twss-bot/bin:$PATH \
    TWSS_BOT_DATA_DIR=/data \
    TWSS_BOT_METRICS__ENABLED=true \
    TWSS_BOT_METRICS__PORT=9464
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['TWSS_BOT_METRICS__PORT']); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["twss-bot"]
CMD ["run"]

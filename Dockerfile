FROM python:3.11-slim-bookworm
RUN --mount=type=bind,target=/source pip install --no-cache-dir '/source[postgres]' \
    && useradd --uid 10001 --create-home --home-dir /data twss-bot
ENV TWSS_BOT_DATA_DIR=/data \
    TWSS_BOT_METRICS__ENABLED=true \
    TWSS_BOT_METRICS__PORT=9464
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['TWSS_BOT_METRICS__PORT']); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["twss-bot"]
CMD ["run"]

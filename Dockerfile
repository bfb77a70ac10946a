FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/tactful && /opt/tactful/bin/pip install --constraint requirements.txt .

FROM python:3.11-slim
# llama.cpp needs OpenMP. The folders are made here so that volumes on them belong to the user.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --create-home tactful \
    && mkdir -p /home/tactful/.cache/tactful/running /home/tactful/data \
    && chown -R tactful:tactful /home/tactful
COPY --from=build /opt/tactful /opt/tactful
ENV PATH=/opt/tactful/bin:$PATH TACTFUL_DATA_DIR=/home/tactful/data
USER 1000:1000
WORKDIR /home/tactful
EXPOSE 8000
# The first start downloads and converts the model.
HEALTHCHECK --interval=10s --timeout=10s --start-period=60m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tactful"]
CMD ["serve", "--host", "0.0.0.0"]

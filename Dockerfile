FROM python:3.11-slim
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[postgres]' \
    && rm -r /src \
    && useradd --create-home radlayer \
    && install -d -o radlayer -m 700 /data
USER radlayer
ENV RADLAYER_HOME=/data
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
ENTRYPOINT ["radlayer"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8765", "--sandbox-only"]

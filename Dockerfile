FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:24-slim
WORKDIR /app
COPY package.json package-lock.json LICENSE ./
RUN npm ci --omit=dev --ignore-scripts && npm cache clean --force
COPY --from=build /app/dist dist
COPY inspector inspector
RUN install -d -o node -g node /data

ENV NODE_ENV=production INGAT_HOST=0.0.0.0 INGAT_PORT=7464 INGAT_STORE=/data/ingat.db INGAT_CACHE_DIR=/data/cache
USER node
VOLUME /data
EXPOSE 7464
HEALTHCHECK --interval=15s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.INGAT_PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]

apiVersion: apps/v1
kind: Deployment
metadata:
  name: durula-worker
  labels: {app.kubernetes.io/name: durula}
spec:
  # It has no `replicas`, so that applying it again does not undo what KEDA has decided.
  selector:
    matchLabels: {app.kubernetes.io/name: durula}
  template:
    metadata:
      labels: {app.kubernetes.io/name: durula}
    spec:
      # The worker drains and leaves its group within 10 s.
      terminationGracePeriodSeconds: 15
      automountServiceAccountToken: false
      # A Service named durula would set DURULA_PORT and the like.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: durula:0.2.0
          envFrom:
            - configMapRef: {name: durula-settings}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # Whole folders are mounted, since a file under `subPath` is never updated.
          volumeMounts:
            - {name: dictionary, mountPath: /etc/durula/dictionary, readOnly: true}
            - {name: kafka, mountPath: /etc/durula/kafka, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: dictionary
          configMap: {name: durula-dictionary}
        - name: kafka
          secret: {secretName: durula-kafka, defaultMode: 288} # 0440
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}

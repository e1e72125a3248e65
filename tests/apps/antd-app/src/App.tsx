import { ConfigProvider, Form, Input } from 'antd';
import { SaveButton } from './components/SaveButton';

export function App() {
  return (
    <ConfigProvider theme={{ token: { colorPrimary: '#c2410c', borderRadius: 2 } }}>
      <Form>
        <Form.Item label="Customer"><Input /></Form.Item>
        <SaveButton>Save</SaveButton>
      </Form>
    </ConfigProvider>
  );
}
